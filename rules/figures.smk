"""A rule `<study>_figure_<name>` for each figure that a paper or a question declares."""


def figure_params(study, part, figure):
    source = f"{part.package}.figures.{figure.name}"
    return {
        "code": code("figure", source),
        "source": source,
        "arguments": dict(figure.arguments),
        "where": dict(figure.where),
        "notice": SETTINGS.notice(study),
        **({"stream": f"{study}_figure_{figure.name}", **BOOTSTRAP} if figure.bootstrap else {}),
    }


for study, items in DECLARED_ITEMS.items():
    for part, figure in ((part, item) for part, item in items if isinstance(item, Figure)):

        rule:
            name:
                f"{study}_figure_{figure.name}"
            input:
                **{
                    f"table_{position}": [table_of(study, name) for name in ([names] if isinstance(names, str) else names)]
                    for position, names in enumerate(figure.inputs)
                },
            output:
                png=report(str(path_of(study, figure)), category=study),
                pdf=path_of(study, figure).with_suffix(".pdf"),
                table=path_of(study, figure).with_suffix(".parquet"),
            params:
                **figure_params(study, part, figure),
            log:
                LOGS / f"{study}_figure_{figure.name}.log",
            resources:
                **cpu_needs(),
            conda:
                ENV
            script:
                "../scripts/figure.py"
