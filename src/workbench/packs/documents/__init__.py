"""Reports, changelogs and release notes from documents, commits and tickets, with a source for every line."""

from workbench.packs import Pack

PACK = Pack(
    name="documents",
    summary="Search documents, commits and tickets, and write reports that cite them.",
    requires=("docx", "dulwich"),
)
