"""Download the Kafka jars with Maven, and build the commands that run their main classes."""

import hashlib
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs
from filelock import FileLock

POM_PATH = Path(__file__).with_name("pom.xml")
# These JVMs are short-lived and share a few cores with the service, so start-up time matters more than peak speed.
JVM_OPTIONS = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true")


class KafkaSetupError(Exception):
    """Kafka cannot be downloaded or started on this machine."""


def build_java_command(main_class: str, *arguments: object, log_level: str = "error") -> list[str]:
    """Return the command that runs `main_class`, such as `org.apache.kafka.tools.ConsoleProducer`."""
    return [
        _find_executable("java"),
        *JVM_OPTIONS,
        f"-Dorg.slf4j.simpleLogger.defaultLogLevel={log_level}",
        "-cp",
        str(download_jars() / "*"),
        main_class,
        *map(str, arguments),
    ]


@cache
def download_jars() -> Path:
    """Return the directory of the jars. They are downloaded once for each version of pom.xml."""
    pom_digest = hashlib.sha256(POM_PATH.read_bytes()).hexdigest()[:10]
    jar_directory = platformdirs.user_cache_path("claimwatch", ensure_exists=True) / f"kafka-{pom_digest}"
    with FileLock(jar_directory.with_suffix(".lock")):
        if not jar_directory.exists():
            print("Downloading Apache Kafka with Maven. This happens once.", file=sys.stderr)
            partial_directory = jar_directory.with_suffix(".partial")
            shutil.rmtree(partial_directory, ignore_errors=True)
            goal = "dependency:copy-dependencies", f"-DoutputDirectory={partial_directory}"
            if subprocess.run([_find_executable("mvn"), "--quiet", "--batch-mode", "-f", POM_PATH, *goal]).returncode:
                raise KafkaSetupError("Maven could not download Apache Kafka. Its output above gives the cause.")
            partial_directory.rename(jar_directory)
    return jar_directory


def _find_executable(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise KafkaSetupError(
        f"{name} is not on PATH. Apache Kafka needs Java 17 or later, and Maven "
        "(on Debian: apt-get install default-jre-headless maven)."
    )
