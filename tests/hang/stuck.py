"""Rank 1 never converges, and the others wait for it."""
import time

from mpi4py import MPI


def refine():
    while True:
        time.sleep(1000)  # endless


MPI.COMM_WORLD.Barrier()
if MPI.COMM_WORLD.rank == 1:
    refine()
MPI.COMM_WORLD.Barrier()  # waiting
