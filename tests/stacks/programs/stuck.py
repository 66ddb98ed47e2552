"""Rank 1 never sends what rank 0 waits for, and then the job is terminated."""
import os
import signal
import threading
import time

from mpi4py import MPI


def gather(world):
    return world.recv(source=1)  # WAIT


def refine():
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGTERM)).start()
    while True: time.monotonic()  # SPIN


MPI.COMM_WORLD.Barrier()
if MPI.COMM_WORLD.rank == 0:
    gather(MPI.COMM_WORLD)
else:
    refine()
