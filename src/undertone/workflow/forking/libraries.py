"""What a server imports, by the resource `preload` of a rule. A job imports the rest itself."""

_JOB = (
    "snakemake.io",
    "snakemake.logging",
    "undertone.workflow.gpus",
    "undertone.workflow.job",
    "undertone.workflow.logs",
    "undertone.workflow.reruns.records",
    "pyarrow.dataset",
    "pyarrow.acero",
    "scipy.stats",
    "sklearn.linear_model",
)
_TORCH = (*_JOB, "torch", "torch._dynamo")  # every optimiser imports the latter

LIBRARIES = {
    "tables": (
        *_JOB,
        "undertone.report.redraw",
        "matplotlib.backends.backend_agg",
        "matplotlib.backends.backend_pdf",
        "fontTools.subset",
        "huggingface_hub.hf_api",
    ),
    "torch": _TORCH,
    "models": (
        *_TORCH,
        "undertone.models.local.decoder",
        "undertone.models.local.encoders",
        "transformers.models",
        "transformers.generation.utils",
    ),
}
