"""Batches and evaluations on Dask workers. Each worker has a workbench of its own, made from the caller's."""
