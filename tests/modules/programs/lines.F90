! Two ranks, through the binding that BINDING chooses: 77 (mpif.h), 90 (mpi) or 8 (mpi_f08).
program lines
#if BINDING == 8
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
#elif BINDING == 90
  use mpi
  implicit none
  integer :: requests(2)
#else
  implicit none
  include 'mpif.h'
  integer :: requests(2)
#endif
  integer :: rank, error, i, sent(3), received(10)

  sent = 0
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do i = 1, 2
    call MPI_Irecv(received, 10, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(sent, 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end do
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, 5, MPI_INTEGER, MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program lines
