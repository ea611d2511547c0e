"""Lock the current process down for good: Landlock for files, seccomp for all else."""

import errno
import site
import socket
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

MEMORY = 2 * 2**30
FILE_SIZE = 64 * 2**20

# Anything not listed fails. Root cannot get past this either, whatever its capabilities.
_ALLOWED = """
read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 sendfile
open openat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
renameat2 ftruncate fsync fdatasync umask mmap munmap mremap mprotect madvise brk mbind msync
futex set_robust_list set_tid_address rseq membarrier rt_sigaction rt_sigprocmask rt_sigreturn
sigaltstack restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
clock_gettime clock_getres gettimeofday time times getrusage getrlimit sched_yield
sched_getaffinity getcpu sysinfo uname getpid getppid gettid getuid geteuid getgid getegid
getgroups getrandom poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
eventfd2 sendto recvfrom getsockname exit exit_group
""".split()  # noqa: SIM905
# Landlock does not cover these, and shutil.copy needs them to seem to work.
_IGNORED = ("chmod", "fchmod", "fchmodat", "utimensat")
_CLONE_THREAD = 0x10000


def obstacle() -> str:
    """Why this system cannot confine a process, or nothing if it can."""
    if sys.platform != "linux":
        return "that needs Linux"
    try:
        import py_landlock
        import pyseccomp  # noqa: F401

        if py_landlock.get_abi_version() < 3:  # before that, any readable file can be truncated
            return "that needs Linux 6.2 or later"
    except Exception as error:
        return f"that needs Landlock and libseccomp: {error}"
    return ""


def readable() -> list[Path]:
    """The Python installation: never its whole prefix, nor the checkout of an editable install."""
    paths: list[str | Path] = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        *(Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)),
        Path(__file__).parents[2],
        *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/localtime"),
        *("/usr/share/fonts", "/usr/share/zoneinfo", "/dev/urandom"),
    ]
    return sorted({Path(path).resolve() for path in paths if Path(path).exists()})


def prepare(paths: list[str]) -> Callable[[str], None]:
    """Do the slow part once; the function returned confines its caller to a scratch folder."""
    import fcntl
    import resource
    import termios

    import pyseccomp as seccomp
    from py_landlock import AccessFs, Landlock

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in _ALLOWED:
        calls.add_rule(seccomp.ALLOW, name)
    for name in _IGNORED:
        calls.add_rule(seccomp.ERRNO(0), name)
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # its flags cannot be inspected
    for call, *condition in [
        ("clone", 0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD),  # threads, not processes
        ("socketpair", 1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM),  # for asyncio
        ("prlimit64", 2, seccomp.EQ, 0),  # to read limits
        ("fcntl", 1, seccomp.LE, fcntl.F_SETLKW),
        ("fcntl", 1, seccomp.EQ, fcntl.F_DUPFD_CLOEXEC),
        *(("ioctl", 1, seccomp.EQ, n) for n in (termios.FIOCLEX, termios.FIONBIO, termios.TCGETS)),
    ]:
        calls.add_rule(seccomp.ALLOW, call, seccomp.Arg(*condition))
    folders = [path for path in paths if Path(path).is_dir()]
    files = [path for path in paths if path not in folders]

    def confine(scratch: str) -> None:
        for limit, value in [
            (resource.RLIMIT_AS, MEMORY),
            (resource.RLIMIT_FSIZE, FILE_SIZE),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
        ]:
            hard = resource.getrlimit(limit)[1]
            resource.setrlimit(limit, (value if hard < 0 else min(value, hard),) * 2)
        rules = Landlock(strict=False).allow_read(*folders).allow_read_write(scratch)
        rules.add_path_rule(*files, access=AccessFs.READ_FILE)
        rules.add_path_rule(scratch, access=AccessFs.REFER)
        rules.add_path_rule("/dev/null", access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
        rules.apply()
        calls.load()

    return confine
