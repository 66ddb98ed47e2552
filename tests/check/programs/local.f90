! Legal calls through the Fortran bindings, and two mistakes. For 2 ranks.
program local
  use mpi
  implicit none
  integer :: rank, error, i, pair, copy, requests(4)
  integer, asynchronous :: outgoing(2), incoming(2)
  logical :: flag = .true.

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Allreduce(MPI_IN_PLACE, flag, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, error)
  outgoing = rank
  do i = 1, 2
    call MPI_Irecv(incoming(i), 1, MPI_INTEGER, 1 - rank, i, MPI_COMM_WORLD, requests(2 + i), error)
    call MPI_Isend(outgoing(i), 1, MPI_INTEGER, 1 - rank, i, MPI_COMM_WORLD, requests(i), error)
  end do
  do i = 1, 2
    call MPI_Wait(requests(i), MPI_STATUS_IGNORE, error)
    outgoing(i) = -1
  end do
  call MPI_Waitall(2, requests(3:4), MPI_STATUSES_IGNORE, error)
  call MPI_Type_contiguous(2, MPI_INTEGER, pair, error)
  call MPI_Type_free(pair, error)

  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error) ! warning: communicator
  call MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN, error)
  call MPI_Send(rank, 1, MPI_INTEGER, 0, -5, copy, error) ! error: tag
  call MPI_Finalize(error)
end program
