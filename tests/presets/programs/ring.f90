! A correct program, but for the one fault that its argument names.
program ring
  use mpi_f08
  implicit none
  integer, parameter :: cells = 1000, spoiled = 99
  integer, asynchronous :: sent(cells), came(cells)
  integer :: rank, ranks, step, own, summed, total, tag
  real :: wrong
  type(MPI_Request) :: requests(2)
  type(MPI_Op) :: op
  character(32) :: fault

  call get_command_argument(1, fault)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  total = 0
  do step = 1, 4
    call MPI_Pcontrol(1)
    sent = rank + step
    call MPI_Irecv(came, cells, MPI_INTEGER, modulo(rank - 1, ranks), 0, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(sent, cells, MPI_INTEGER, modulo(rank + 1, ranks), 0, MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    own = sum(came)
    call MPI_Allreduce(own, summed, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    total = total + summed
  end do

  tag = merge(spoiled, 1, fault == 'broken-flow')
  if (rank == 0) then
    call MPI_Send(sent, 1, MPI_INTEGER, 1, tag, MPI_COMM_WORLD)
  else if (rank == 1 .and. fault == 'type-mismatch') then
    call MPI_Recv(wrong, 1, MPI_REAL, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! type-mismatch
  else if (rank == 1) then
    call MPI_Recv(came, 1, MPI_INTEGER, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! broken-flow
  end if
  if (rank < 2 .and. fault == 'deadlock') then
    call MPI_Recv(came, 1, MPI_INTEGER, 1 - rank, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! deadlock
  end if
  op = MPI_MAX
  if (rank == 1 .and. fault == 'collective-mismatch') op = MPI_MIN
  call MPI_Allreduce(own, summed, 1, MPI_INTEGER, op, MPI_COMM_WORLD) ! collective-mismatch
  call MPI_Barrier(MPI_COMM_WORLD)
  if (rank == 0) print '(a, i0)', 'result ', total
  call MPI_Finalize()
end program
