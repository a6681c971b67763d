"""Runs scripts in forks of a Python that has imported torch, which takes a tenth as long as starting a new one.

    preloaded.py serve SOCKET           runs until its standard input closes
    preloaded.py SOCKET SCRIPT [ARG...] stands in for `python SCRIPT [ARG...]`
"""

import json
import os
import socket
import sys

STREAMS = [0, 1, 2]


def ask(address, arguments):
    """Has the server run a script with this process's streams, folder and environment. Returns its exit status."""
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], STREAMS)
        server.sendall(json.dumps([arguments, os.getcwd(), dict(os.environ)]).encode() + b"\n")
        return int(server.makefile().read())


def serve(address):
    """Returns only in a fork, with the request that it is to run."""
    import gc
    import select

    import torch  # noqa: F401

    gc.freeze()  # Otherwise each fork would copy all of torch's objects when it collects them.
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        os.write(1, b"ready\n")
        while listener in select.select([listener, 0], [], [])[0]:
            with listener.accept()[0] as client, client.makefile() as lines:
                streams = socket.recv_fds(client, 1, len(STREAMS))[1]
                request = json.loads(lines.readline())
                child = os.fork()
                for number, stream in zip(STREAMS, streams):
                    if not child:
                        os.dup2(stream, number)
                    os.close(stream)
                if not child:
                    return request
                client.sendall(str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])).encode())
    sys.exit()


def run(arguments, folder, environment):
    """Starts a script as Python would, with the sitecustomize that is on its PYTHONPATH."""
    import importlib
    import runpy
    import signal

    signal.alarm(120)  # A script that hangs must not hold up those after it.
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    script = os.path.abspath(arguments[0])
    sys.path[:1] = [os.path.dirname(script), *environment["PYTHONPATH"].split(os.pathsep)]
    sys.argv, sys.dont_write_bytecode = arguments, bool(environment.get("PYTHONDONTWRITEBYTECODE"))
    sys.modules.pop("sitecustomize", None)
    importlib.import_module("sitecustomize")
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        run(*serve(sys.argv[2]))
    else:
        sys.exit(ask(sys.argv[1], sys.argv[2:]))
