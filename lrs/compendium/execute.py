"""Execute a notebook through papermill, on the interpreter that is running."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

# Figures go into the notebook, and progress bars stay out of it.
_ENV = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "TQDM_DISABLE": "1"}
_ARGUMENTS = [
    "--IPKernelApp.capture_fd_output=False",  # `Run.say` reaches the terminal
    "--IPKernelApp.ignore_cwd=True",  # a file called lrs.py there does not hide the package
    "--HistoryManager.enabled=False",
]
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


class NotebookError(ChildProcessError):
    """A cell raised, or the kernel died. `notebook` is what ran, with the traceback, if known."""

    def __init__(self, message: str, notebook: NotebookNode | None = None) -> None:
        super().__init__(message)
        self.notebook = notebook


def execute(path: Path, parameters: Mapping[str, Any], env: Mapping[str, str]) -> NotebookNode:
    """The notebook at `path`, executed with these parameters, and tidied.

    The kernel starts in the current folder, with `env` added to its environment, and is gone
    when this returns or raises, also on Ctrl-C.
    """
    kernels = []

    class Kernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With nowhere to look for kernelspecs, "python3" can only mean this interpreter.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            kernels.append(self)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(env={**os.environ, **_ENV, **env}, stderr=log, **options)

    with TemporaryDirectory() as folder, TemporaryFile("w+", errors="replace") as log:
        executed = Path(folder, "executed.ipynb")
        try:
            notebook = papermill.execute_notebook(
                nbformat.read(path, as_version=4),
                executed,
                dict(parameters),
                kernel_name="python3",
                language="python",
                kernel_manager_class=Kernel,
                extra_arguments=_ARGUMENTS,
                shutdown_kernel="immediate",
                coalesce_streams=True,  # the kernel cuts what is printed by the clock
                progress_bar=False,
                request_save_on_cell_execute=False,
            )
        except papermill.PapermillExecutionError as error:
            partial = tidy(nbformat.read(executed, as_version=4))
            cause = f"{error.ename}: {error.evalue}".strip().splitlines()[0]
            raise NotebookError(f"{cause} (cell {error.exec_count})", partial) from None
        except DeadKernelError:
            raise NotebookError("the kernel died, perhaps for lack of memory") from None
        except RuntimeError as error:
            log.seek(0)
            cause = f"{error}\n{log.read()}".strip().splitlines()[-1]
            raise NotebookError(f"the kernel did not start: {cause}") from None
        finally:
            for kernel in kernels:  # papermill leaves it running if interrupted while it starts
                if kernel.has_kernel:
                    run_sync(kernel.shutdown_kernel)(now=True)
    return tidy(notebook)


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Remove all that differs between two runs with the same outputs, and fold the plumbing."""
    notebook.nbformat_minor = 5
    notebook.metadata = nbformat.from_dict(METADATA)
    count = 0
    for place, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags")
        cell.id, cell.metadata = f"cell-{place}", nbformat.from_dict({"tags": tags} if tags else {})
        if tags and "hide-input" in tags:
            cell.metadata.jupyter = {"source_hidden": True}
        if cell.get("execution_count"):
            cell.execution_count = count = count + 1
            for output in cell.outputs:
                if "execution_count" in output:
                    output.execution_count = count
    return notebook
