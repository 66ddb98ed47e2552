! Rank 1 faults in a worker of a nested region, while rank 0 waits in MPI.
module grid
  implicit none
contains
  subroutine relax(cell)
    use omp_lib
    integer, pointer :: cell
    !$omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) cell = 1 ! FAULT
    !$omp end parallel
  end subroutine
end module

program solver
  use mpi
  use omp_lib
  use grid
  implicit none
  integer :: rank, error
  integer, pointer :: cell => null()
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call omp_set_max_active_levels(2)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  !$omp parallel num_threads(2)
  if (rank == 1 .and. omp_get_thread_num() == 1) call relax(cell)
  !$omp end parallel
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
