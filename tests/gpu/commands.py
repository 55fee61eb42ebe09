"""The --gpu part of check-cuda, which builds the programs and modules into the current directory.

With an installed stepwatch, the programs run under it. Without one they load the module themselves
and write their own reports, which leaves out the check of a killed program.
"""
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import time

STEPWATCH = shutil.which("stepwatch")
MS = 1e6
failures = 0

TORCH = """
import sys, torch
x = torch.ones(1024, 1024, device="cuda")
with torch.cuda.nvtx.range("step"):
    (x @ x).sum().item()
if sys.argv[1] == "profiler":
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        (x @ x).sum().item()
"""


def check(what, holds):
    global failures
    failures += not holds
    print("ok  " if holds else "FAIL", what, flush=True)


def output_of(command, **variables):
    done = subprocess.run(command, env={**os.environ, **variables}, stdout=subprocess.PIPE, text=True)
    pairs = (line.split() for line in done.stdout.splitlines())
    return {"status": done.returncode, **{pair[0]: float(pair[1]) for pair in pairs if len(pair) == 2}}


class Timed:
    """One run of a command: what it printed, and its report."""

    def __init__(self, *command):
        if os.path.exists("r.json"):
            os.remove("r.json")
        if STEPWATCH:
            self.said = output_of([STEPWATCH, "--gpu", "-o", "r.json", "--", *command])
        else:
            self.said = output_of(
                command,
                STEPWATCH_OUTPUT="r.json",
                CUDA_INJECTION64_PATH=os.path.abspath("gpu.so"),
                NVTX_INJECTION64_PATH=os.path.abspath("connect.so"),
            )
        self.reported_ns = time.time_ns()
        with open("r.json", encoding="utf-8") as report:
            self.run = json.load(report)["results"][0]["runs"][0]
        self.rows = {"/".join(row["path"]): row for row in self.run.get("regions", [])}
        self.notes = [note.get("subject", note["text"]) for note in self.run.get("notes", [])]
        for note in self.notes:
            print("note", note)

    def figure(self, path, name):
        return self.rows.get(path, {}).get(name, 0)

    def check_kernel(self, path, count, each_ms):
        ratio = self.figure(path, "device_ns") / (count * each_ms * MS)
        check(f"{count} of {path}", self.figure(path, "device_count") == count and 0.98 < ratio < 1.1)

    def has_commands_in(self, region):
        return any(path.startswith(region + "/") and row.get("device_ns") for path, row in self.rows.items())


def check_rows():
    timed = Timed("./commands", "mixed")
    check("the program succeeds, and nothing is noted", not timed.said["status"] and not timed.notes)
    for name in "copy host to device", "copy device to host", "fill":
        work = timed.figure("copies/" + name, "work")
        check(name, work and work["amount"] == timed.said.get("bytes"))
    timed.check_kernel("graph/void spin<1>()", 10, 1)
    timed.check_kernel("devices/void spin<10>()", int(timed.said.get("devices", 1)), 10)
    check("cuBLAS", timed.has_commands_in("cublas"))

    timed = Timed("./commands", "streams")
    timed.check_kernel("void spin<100>()", 2, 100)
    check("two streams are busy at once", 99 * MS < timed.run.get("gpu_busy_ns", 0) < 150 * MS)
    check("the host waits for them", 50 * MS < timed.run.get("gpu_wait_ns", 0) < 150 * MS)

    Timed("./commands", "reset").check_kernel("void spin<10>()", 2, 10)
    if STEPWATCH:
        count = Timed("./commands", "killed").figure("void spin<10>()", "device_count")
        check(f"a program killed after 300 kernels of 10 ms keeps {count}", count >= 200)


def check_torch():
    if not importlib.util.find_spec("torch"):
        print("skip PyTorch is not installed")
        return
    timed = Timed(sys.executable, "-c", TORCH, "plain")
    check("PyTorch", not timed.said["status"] and timed.has_commands_in("step"))
    timed = Timed(sys.executable, "-c", TORCH, "profiler")
    check("PyTorch with its own profiler still succeeds", not timed.said["status"])


def measure():
    command = ["./commands", "launches"]
    bare, floor, ours, delay = [], [], [], []
    for _ in range(3):
        bare.append(output_of(command)["launch_ns"])
        floor.append(output_of(command, CUDA_INJECTION64_PATH=os.path.abspath("discard.so"))["launch_ns"])
        timed = Timed(*command)
        ours.append(timed.said["launch_ns"])
        delay.append((timed.reported_ns - timed.said["ended_ns"]) / 1e9)
        check("a million kernels", timed.figure("nothing()", "device_count") == 1000000)
    bare, floor, ours, delay = map(statistics.median, (bare, floor, ours, delay))
    print(f"a launch takes {bare:.0f} ns; discarding records adds {floor - bare:.0f}, --gpu {ours - bare:.0f}")
    print(f"  {(ours - bare) / (floor - bare):.2f} x, target 1.15")
    print(f"from the last kernel to the report, with the driver's exit: {delay:.3f} s, target 0.1")


check_rows()
check_torch()
measure()
sys.exit(1 if failures else 0)
