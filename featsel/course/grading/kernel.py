"""A fresh, confined kernel in a folder of its own, driven through nbclient."""

import ast
import asyncio
import contextlib
import json
import os
import shutil
import site
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, NamedTuple

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from featsel.course.grading.limits import Limits
from featsel.course.grading.results import CAUSES

START_TIMEOUT = 300  # seconds for the instructor's own code, which may have to compile


class Reply(NamedTuple):
    state: str
    message: str
    causes: list[str]


class KernelLost(Exception):
    """The kernel hung or died. The message is the cause."""


class Kernel(NotebookClient):
    """Sends requests to `inside.serve`, and keeps nothing of the output but the reply."""

    folder: Path
    python_pid: int
    reply = ""

    async def ask(self, timeout: int, request: str, *arguments: Any) -> Reply:
        inside = "__import__('featsel.course.grading.inside', fromlist=['serve'])"
        self.nb.cells = [nbformat.v4.new_code_cell(f"{inside}.serve{(request, *arguments)!r}")]
        self.timeout, self.reply = timeout, ""
        try:
            await self.async_execute_cell(self.nb.cells[0], 0, store_history=False)
            state, message, causes = json.loads(ast.literal_eval(self.reply))
            return Reply(str(state), str(message)[:1000], [c for c in CAUSES if c in causes])
        except CellTimeoutError:
            raise KernelLost("timeout") from None
        except DeadKernelError, SyntaxError, ValueError, TypeError:
            # nbclient reports Ctrl-C as a dead kernel too.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
            raise KernelLost("kernel died") from None

    def process_message(self, msg: dict[str, Any], *rest: Any) -> Any:
        if msg["msg_type"] == "execute_result":
            self.reply = msg["content"]["data"].get("text/plain", "")[:20_000]
        # The status message tells nbclient that the cell is done.
        return super().process_message(msg, *rest) if msg["msg_type"] == "status" else None

    def processes(self) -> list[psutil.Process]:
        """The kernel and all that it started, even what has left its process group."""
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("HOME") == str(self.folder)
        ]

    def strays(self) -> list[psutil.Process]:
        """Processes that the notebook started."""
        # In a virtual environment on Windows, what we start is a launcher and Python is its child.
        own = self.km.provisioner.pid, self.python_pid  # type: ignore[union-attr]
        return [process for process in self.processes() if process.pid not in own]


class _Manager(AsyncKernelManager):
    limits: Limits

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        settings = map(str, [self.limits.memory, self.limits.file_size, self.limits.confined])
        launcher = "featsel.course.grading.confinement"
        return [sys.executable, "-P", "-m", launcher, self.connection_file, *settings]


@contextlib.asynccontextmanager
async def fresh_kernel(given: list[str], limits: Limits, caches: Path) -> AsyncIterator[Kernel]:
    """A kernel that has run the exercise's given code. It starts with a copy of `caches`."""
    with tempfile.TemporaryDirectory(prefix="featsel-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        shutil.copytree(caches, folder / "caches")
        manager = _Manager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(folder / "kernel.json"),
            **({"transport": "ipc", "ip": str(folder / "k")} if os.name == "posix" else {}),
        )
        manager.limits = limits
        kernel = Kernel(nbformat.v4.new_notebook(), manager, allow_errors=True, record_timing=False)
        kernel.folder, kernel.startup_timeout = folder, START_TIMEOUT
        kernel.log.setLevel("CRITICAL")  # a timeout is a result here, not news
        try:
            await _start(kernel, manager, given)
            yield kernel
        finally:
            if manager.has_kernel:
                await _stop(kernel, manager)


async def _start(kernel: Kernel, manager: _Manager, given: list[str]) -> None:
    log = kernel.folder / "kernel.log"
    with log.open("wb") as errors:
        environment = _scrubbed_environment(kernel.folder)
        await manager.start_kernel(
            cwd=kernel.folder, env=environment, stdout=DEVNULL, stderr=errors
        )
    kernel.kc = manager.client()
    kernel.kc.allow_stdin = False  # not a trait, so the constructor would ignore it
    kernel.kc.start_channels(stdin=False, hb=False)
    try:
        await kernel.kc.wait_for_ready(START_TIMEOUT)
        state, message, causes = await kernel.ask(START_TIMEOUT, "prepare", given)
    except RuntimeError, KernelLost:
        last_words = log.read_text(encoding="utf-8", errors="replace").strip().split("\n")[-1]
        state, message, causes = "failed", last_words, []
    if state != "passed":
        raise RuntimeError(f"A kernel could not run the exercise's set-up: {message or causes}")
    kernel.python_pid = int(message)


async def _stop(kernel: Kernel, manager: _Manager) -> None:
    if kernel.kc is not None:
        kernel.kc.stop_channels()
    await manager.shutdown_kernel(now=True)
    while left := kernel.processes():
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.kill()
        await asyncio.sleep(0.01)


def _scrubbed_environment(folder: Path) -> dict[str, str]:
    """Built from nothing, so that no token of the instructor's or of CI is in it."""
    needed_to_start = ["LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE"]
    one_thread = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"]
    return {
        **{name: os.environ[name] for name in needed_to_start if name in os.environ},
        **dict.fromkeys(one_thread, "1"),
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(folder)),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then runs in the kernel, with the same answer
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(folder / "caches" / "matplotlib"),
        "NUMBA_CACHE_DIR": str(folder / "caches" / "numba"),
    }
