"""On a worker's PYTHONPATH, this makes its models fail on certain words, in the ways that real libraries do.

Marker files in FAULT_DIRECTORY control the faults, and FAUST_FAULT selects one of faulty_faust.py.
"""

import os
import signal
import sys
import time
from pathlib import Path


class Panic(BaseException):
    """The kind of exception that pyo3 raises."""


def inject_model_faults(fault_directory):
    from models_onnx.model import Model
    from models_onnx.tokenizer import TextTokenizer

    encode, initialize, outage_marker = TextTokenizer.encode_texts, Model.__init__, fault_directory / "outage"

    def encode_with_faults(self, texts, **options):
        for text in texts:
            if "Segfault" in text:
                os.kill(os.getpid(), signal.SIGSEGV)
            if "Bomb" in text:  # as when a container reaches its memory limit
                os.kill(os.getppid(), signal.SIGKILL)
                os.kill(os.getpid(), signal.SIGKILL)
            if "Panic" in text:
                raise Panic("the tokenizer panicked")
            if "Slow" in text:
                time.sleep(3)
            while "Hang" in text and not (fault_directory / f"resume-{sys.argv[1]}").exists():
                (fault_directory / f"hanging-{sys.argv[1]}").touch()
                time.sleep(0.1)
            # The first batch fails, and so does the canary record after it.
            if (
                outage_marker.exists()
                and self.is_loaded
                and ("Titanic" in text or text.startswith("Unemployment fell"))
            ):
                if text.startswith("Unemployment"):
                    outage_marker.unlink()
                raise OSError("the device is unavailable")
        return encode(self, texts, **options)

    def initialize_and_mark(self, *arguments):
        initialize(self, *arguments)
        self._tokenizer.is_loaded = True

    TextTokenizer.encode_texts, TextTokenizer.is_loaded, Model.__init__ = encode_with_faults, False, initialize_and_mark


if "streams.service.process" in sys.orig_argv:
    inject_model_faults(Path(os.environ["FAULT_DIRECTORY"]))
    if fault_name := os.environ.get("FAUST_FAULT"):
        import faulty_faust

        getattr(faulty_faust, fault_name)(Path(os.environ["FAULT_DIRECTORY"]) / fault_name)
