"""Says which Python, torch and device a run would use.

`undertone check` runs this in a process of its own: torch is slow to import, and can crash on a
machine that it was not built for.
"""

import platform
import sys

from undertone.workflow.gpus import visible_gpus

UNUSABLE_GPU = 3  # an exit status that Python itself does not use


def main() -> None:
    """Print a sentence on each, and exit with the remedy if a GPU is there but cannot be used."""
    system = f"{platform.system()} ({platform.machine()})"
    print(f"Python {platform.python_version()} runs on {system}.", flush=True)
    import torch

    from undertone.models.local.device import check_device

    build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "no CUDA"
    print(f"torch {torch.__version__} is built with {build}.")
    device, problem = check_device(has_gpu=bool(visible_gpus()))
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
    print(f"A test computation ran on the {name}.")
    if problem:
        print(problem, file=sys.stderr)
        sys.exit(UNUSABLE_GPU)


if __name__ == "__main__":
    main()
