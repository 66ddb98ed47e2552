! Buffers in Fortran variables. cases.h has the rules.
module fields
  implicit none
  type cell
    integer :: id
    real(8) :: mass(2)
  end type
  real(8) :: density(4, 4)
  real(8), allocatable :: flux(:)
end module

subroutine send_integers(numbers, n)
  use mpi
  implicit none
  integer :: n, numbers(1), error
  call MPI_Bcast(numbers, n, MPI_INTEGER, 0, MPI_COMM_SELF, error)
end subroutine

subroutine old_style(n)
  use mpi
  implicit none
  integer :: n, error, first, second, whole(8), inner(4)
  real(8) :: third, work(100), both(4)
  real(4) :: outer(4)
  real(8), save :: kept(4)
  integer, save :: alias(8)
  common /block/ first, second, third
  equivalence (both, whole), (outer(3), inner(1)), (kept, alias)
  call MPI_Bcast(first, 4, MPI_INTEGER, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(both, 8, MPI_INTEGER, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(whole, 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(outer, 6, MPI_REAL, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(alias, 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(kept, 8, MPI_INTEGER, 0, MPI_COMM_SELF, error)
  call send_integers(work(11), n)
  call MPI_Bcast(second, 4, MPI_INTEGER, 0, MPI_COMM_SELF, error) ! OVERRUN
end subroutine

subroutine variables(n)
  use mpi
  use fields
  implicit none
  integer :: n, error, request, counts(4)
  real(8) :: total, automatic(n)
  complex(8) :: wave(2)
  logical :: flag
  character(len=12) :: title
  type(cell) :: one
  call MPI_Send_init(n + 1, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request, error)
  call MPI_Request_free(request, error)
  call MPI_Bcast(total, 1, MPI_REAL8, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(wave, 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(flag, 1, MPI_LOGICAL, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(title, 12, MPI_CHARACTER, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(one%mass, 2, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(automatic, n, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(density(2, :), 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error)
  call MPI_Bcast(total, 1, MPI_REAL, 0, MPI_COMM_SELF, error) ! MISMATCH
  call MPI_Bcast(one%id, 2, MPI_INTEGER, 0, MPI_COMM_SELF, error) ! MISMATCH
  call MPI_Bcast(counts, 4, MPI_REAL, 0, MPI_COMM_SELF, error) ! mismatch
  call MPI_Bcast(counts, 5, MPI_INTEGER, 0, MPI_COMM_SELF, error) ! OVERRUN
  call MPI_Bcast(density, 17, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error) ! OVERRUN
  call MPI_Bcast(title, 13, MPI_CHARACTER, 0, MPI_COMM_SELF, error) ! OVERRUN

  allocate (flux(n))
  call MPI_Bcast(flux, n, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error)
  call send_integers(flux, 2*n)
  call MPI_Bcast(flux, n, MPI_REAL, 0, MPI_COMM_SELF, error) ! mismatch
  call MPI_Bcast(flux, n + 1, MPI_DOUBLE_PRECISION, 0, MPI_COMM_SELF, error) ! OVERRUN
  deallocate (flux)
end subroutine

! The optimiser drops n, which cannot be a buffer of three.
subroutine unused_argument(n)
  use mpi
  use fields
  implicit none
  integer :: n, error
  allocate (flux(n))
  call MPI_Bcast(flux, 3, MPI_INTEGER, 0, MPI_COMM_SELF, error) ! mismatch
  deallocate (flux)
end subroutine

program storage
  use mpi
  implicit none
  integer :: error
  call MPI_Init(error)
  call old_style(command_argument_count() + 6)
  call variables(command_argument_count() + 6)
  call unused_argument(command_argument_count() + 6)
  call MPI_Finalize(error)
end program
