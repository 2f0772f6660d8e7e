"""The property diff as one comment body, for any CI system."""

from smelt.diff.report import Finding, Report
from smelt.render.markdown import fit, render

MARKER = "<!-- smelt-property-diff -->"


def diff_markdown(report: Report) -> str:
    """The report, model by model. If too long, it loses verdict tables, then mild stories."""
    findings = report.worst_first()
    models = list(dict.fromkeys(shift.model for shift, _ in findings))

    def body(detail: int) -> str:
        kept: dict[str, list[Finding]] = {}
        for finding in findings[:detail]:
            kept.setdefault(finding.shift.model, []).append(finding)
        tables = set(models[: max(detail - len(findings), 0)])
        omitted = max(len(findings) - detail, 0)
        return render(
            "diff.md.jinja",
            report=report,
            headline=headline,
            shifts=[shift for shift in report.shifts if shift.model in kept or not omitted],
            findings=kept,
            tables=tables,
            omitted_findings=omitted,
            omitted_tables=len(models) - len(tables),
            marker=MARKER,
        )

    headline = report.headline
    return fit(body, len(findings) + len(models))
