import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lrs.compendium.execute import NotebookError, execute
from lrs.compendium.plan import defaults


def notebook(folder, parameters, *cells):
    first = new_code_cell(parameters, metadata={"tags": ["parameters"]})
    path = folder / "a {b}.ipynb"  # papermill would take the braces for a parameter
    nbformat.write(new_notebook(cells=[first, *map(new_code_cell, cells)]), path)
    return path


def test_defaults_are_the_names_of_the_parameters_cell(tmp_path):
    path = notebook(tmp_path, "a = 1  # b = 2\nc: list = [\n  3,\n]", "d = 4")
    assert list(defaults(path)) == ["a", "c"]


def test_runs_on_this_interpreter_and_leaves_no_trace(tmp_path, monkeypatch, capfd):
    other = tmp_path / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "Python 3", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lrs.py").write_text("raise SystemExit")
    path = notebook(
        tmp_path,
        "word = None",
        f"import lrs, os, sys\nassert sys.executable == {sys.executable!r}",
        "import tqdm\nfor _ in tqdm.trange(2): pass\n"  # must print nothing
        "print(word, flush=True)\nprint(os.environ['WORD'])\n6 * 7",
    )
    done = execute(path, {"word": 'a "b" \\'}, {"WORD": "c"})

    nbformat.validate(done)
    assert [cell.id for cell in done.cells] == ["cell-0", "cell-1", "cell-2", "cell-3"]
    assert [cell.execution_count for cell in done.cells] == [1, 2, 3, 4]
    printed, result = done.cells[3].outputs
    assert (printed.text, result.execution_count) == ('a "b" \\\nc\n', 4)
    assert "papermill" not in nbformat.writes(done)
    assert capfd.readouterr() == ("", "")


def test_a_failure_is_one_line_and_keeps_the_traceback(tmp_path):
    with pytest.raises(NotebookError, match=r"^ValueError: first \(cell 2\)$") as caught:
        execute(notebook(tmp_path, "a = 1", "raise ValueError('first\\nsecond')"), {}, {})
    assert caught.value.notebook.cells[-1].outputs[0].ename == "ValueError"


def test_a_dead_kernel_is_named(tmp_path):
    with pytest.raises(NotebookError, match="kernel died"):
        execute(notebook(tmp_path, "import os; os._exit(1)"), {}, {})


def test_a_kernel_that_cannot_start_is_named_with_its_cause(tmp_path):
    (tmp_path / "ipykernel_launcher.py").write_text("raise SystemExit('no room')")
    with pytest.raises(NotebookError, match="^the kernel did not start: no room$"):
        execute(notebook(tmp_path, "a = 1"), {}, {"PYTHONPATH": str(tmp_path)})


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_no_kernel_and_no_traceback(tmp_path, stop):
    pid = tmp_path / "pid"
    path = notebook(
        tmp_path,
        "import os, time\nfrom pathlib import Path",
        "Path('draft').write_text(str(os.getpid()))\nos.rename('draft', 'pid')\ntime.sleep(600)",
    )
    script = f"""
import signal, sys
from lrs import cli
from lrs.compendium.execute import execute
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
cli.main = lambda: execute({str(path)!r}, {{}}, {{}})
try:
    cli.command()
except KeyboardInterrupt:
    print("interrupted", "matplotlib" in sys.modules)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as process:
        while not pid.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.Signals[stop])
        assert process.communicate()[0] == "interrupted False\n"
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
