! Uses its world from Fortran: collectives with an array for each rank, attributes and a handler.
#ifdef F08
#define BINDING mpi_f08
#define HANDLE(kind) type(kind)
#else
#define BINDING mpi
#define HANDLE(kind) integer
#endif

module callbacks
  use BINDING
  implicit none
  integer :: errors = 0, deletions = 0
contains
  subroutine note_error(comm, code)
    HANDLE(MPI_Comm) :: comm
    integer :: code
    if (comm == MPI_COMM_WORLD .and. code /= MPI_SUCCESS) errors = errors + 1
  end subroutine

  subroutine note_deletion(comm, key, value, state, error)
    HANDLE(MPI_Comm) :: comm
    integer :: key, error
    integer(MPI_ADDRESS_KIND) :: value, state
#ifndef ON_openmpi
    ! Open MPI 4.1 passes an undefined communicator here, with no tool too.
    if (comm /= MPI_COMM_WORLD) error stop 'communicator of the delete callback'
#endif
    if (value == 42) deletions = deletions + 1
    error = MPI_SUCCESS
  end subroutine
end module

program world
  use callbacks
  implicit none
  integer :: rank, ranks, error, key, i
  integer, allocatable :: ones(:), places(:), sent(:), got(:)
  HANDLE(MPI_Datatype), allocatable :: types(:)
  HANDLE(MPI_Errhandler) :: handler
  integer(MPI_ADDRESS_KIND) :: value
  logical :: found

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  ones = [(1, i = 1, ranks)]
  places = [(i - 1, i = 1, ranks)]
  types = [(MPI_INTEGER, i = 1, ranks)]
  sent = ones * rank
  got = -ones
  call MPI_Gatherv(sent, 1, MPI_INTEGER, got, ones, places, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  if (rank == 0 .and. any(got /= places)) error stop 'Gatherv'
  got = -ones
  call MPI_Alltoallw(sent, ones, 4 * places, types, got, ones, 4 * places, types, MPI_COMM_WORLD, error)
  if (any(got /= places)) error stop 'Alltoallw'

  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, error)
  if (.not. found .or. value < 32767) error stop 'MPI_TAG_UB'
  value = 42
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, key, value, error)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, value, error)
  value = 0
  call MPI_Comm_get_attr(MPI_COMM_WORLD, key, value, found, error)
  if (.not. found .or. value /= 42) error stop 'attribute'
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, key, error)
  if (deletions /= 1) error stop 'delete callback'

  call MPI_Comm_create_errhandler(note_error, handler, error)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, error)
  call MPI_Send(sent, 1, MPI_INTEGER, ranks, 0, MPI_COMM_WORLD, error)
  if (errors /= 1) error stop 'error handler'
  call MPI_Finalize(error)
  print '(a, i0, a, i0)', 'fortran: ', rank, ' of ', ranks
end program
