"""Papermill reports and audit packs."""
