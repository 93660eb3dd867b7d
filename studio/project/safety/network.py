"""Tells whether a file is on another machine, as far as the system says."""

import sys
from pathlib import Path

# Those of virtual machines' shared folders too. Linux puts "fuse." before some.
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afpfs", "afs", "webdav", "davfs", "ceph", "glusterfs", "lustre"),
    *("sshfs", "rclone", "s3fs", "gvfsd", "kio-fuse", "macfuse", "osxfuse"),
    *("9p", "drvfs", "vboxsf", "vmhgfs", "prl_fs"),
)
_DRIVE_REMOTE = 4


def is_on_network(path: Path) -> bool:
    real = path.resolve()
    if sys.platform == "win32":
        import ctypes

        drives = {path.absolute().drive, real.drive}
        is_share = any(not drive.endswith((":", "}")) for drive in drives)  # neither a letter nor a volume
        drive_type = ctypes.windll.kernel32.GetDriveTypeW
        return is_share or any(drive_type(f"{drive}\\") == _DRIVE_REMOTE for drive in drives)
    import psutil

    # Of two mounts in one place, the later one counts.
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[folder] for folder in real.parents if folder in kinds), "")
    return kind.removeprefix("fuse.").startswith(_NETWORK_FILE_SYSTEMS)
