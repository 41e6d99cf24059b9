"""Images built by Buildah, and run under Bubblewrap as a container engine would run them."""

import json
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.deploy.commands import TIMEOUTS, output

CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


class Builder:
    """`base` is the root folder of a Debian with Python, which stands in for the Dockerfile's base image."""

    def __init__(self, folder, base):
        self._folder = folder
        draft = self.buildah("from", "scratch")
        self.buildah("copy", draft, base, "/")
        # The build trusts the package mirrors that this machine trusts.
        self.buildah("copy", draft, ssl.get_default_verify_paths().cafile or CERTIFICATES, CERTIFICATES)
        variables = {
            "PATH": "/usr/local/bin:/usr/sbin:/usr/bin",
            "SSL_CERT_FILE": CERTIFICATES,
            "PIP_CERT": CERTIFICATES,
        }
        self.buildah("config", *(f"--env={name}={value}" for name, value in (variables | TIMEOUTS).items()), draft)
        self.buildah("commit", "--rm", draft, "base")

    def buildah(self, *arguments):
        storage = ("--root", self._folder / "root", "--runroot", self._folder / "run")
        settings = {"BUILDAH_ISOLATION": "chroot", "BUILDAH_FORMAT": "docker", "TMPDIR": str(self._folder)}
        return output("buildah", *storage, *arguments, **settings).strip()

    def build(self, build):
        """`build` is a service's section of that name in the compose file."""
        part = build["args"]["PART"]
        self.buildah(
            *("build", "--layers", "--pull-never", "--file", build["dockerfile"], "--tag", part),
            *(["--target", build["target"]] if "target" in build else []),
            *("--build-arg", "BASE=localhost/base", "--build-arg", f"PART={part}", "."),
        )
        root = Path(self.buildah("mount", self.buildah("from", "--pull-never", part)))
        return Image(root, json.loads(self.buildah("inspect", "--type", "image", part))["Docker"]["config"])


@contextmanager
def empty_network():
    """The start of a command that runs in a new network, with nothing but its own loopback."""
    holder = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "sh", "-c", "echo $$; exec cat"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield ["nsenter", f"--net=/proc/{int(process.stdout.readline())}/ns/net"]


@dataclass
class Image:
    root: Path
    config: dict

    def command(self, arguments, variables, mounts, user=None):
        """Runs `arguments` as the image's user, on its read-only files. `mounts` are Bubblewrap's options."""
        user = user or self.config["User"]
        environment = dict(variable.split("=", 1) for variable in self.config["Env"]) | {"HOME": "/tmp"} | variables
        return [
            *("bwrap", "--ro-bind", self.root, "/", "--proc", "/proc", "--dev", "/dev", *mounts),
            *("--unshare-pid", "--as-pid-1", "--chdir", self.config["WorkingDir"], "--clearenv"),
            *(word for name, value in environment.items() for word in ("--setenv", name, value)),
            *("setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--no-new-privs", *arguments),
        ]

    def packages(self):
        return {path.name for path in self.root.glob("opt/tonearm/lib/*/site-packages/*")}
