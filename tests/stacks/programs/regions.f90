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
  use, intrinsic :: iso_c_binding, only: c_int
  use mpi
  use omp_lib
  use grid
  implicit none
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end function
  end interface
  integer :: rank, error, token = 0
  integer, pointer :: cell => null()
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call omp_set_max_active_levels(2)
  ! Rank 1 fails only when rank 0 has nothing left to do but enter the barrier.
  if (rank == 0) then
    call MPI_Send(token, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  else
    call MPI_Recv(token, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    error = usleep(300000)
    !$omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) call relax(cell)
    !$omp end parallel
  end if
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
