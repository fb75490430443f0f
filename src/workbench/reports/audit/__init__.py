"""The weekly audit. Each module here but ``audit``, ``parts`` and ``links`` writes sections of it."""

from workbench.reports.audit.audit import Audit

__all__ = ["Audit"]
