! Rank 1 leaves the loop one step early.
program stuck
  implicit none
  include 'mpif.h'
  integer :: rank, step, total, ierr

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  do step = 1, 5
    if (rank == 1 .and. step == 5) exit
    call MPI_Allreduce(step, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr) ! skipped
  end do
  call MPI_Finalize(ierr) ! early
end program stuck
