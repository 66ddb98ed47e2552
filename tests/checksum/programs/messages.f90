! Rank 0 sends two messages, one of them buffered, and rank 1 prints their counts and sums.
program messages
  use mpi
  implicit none
  integer :: rank, error, request, items, status(MPI_STATUS_SIZE), room(200), numbers(1000)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  numbers = 1 - rank
  if (rank == 0) then
    call MPI_Buffer_attach(room, 20 + MPI_BSEND_OVERHEAD, error)
    call MPI_Bsend(numbers, 5, MPI_INTEGER, 1, 1, MPI_COMM_WORLD, error) ! the first send
    call MPI_Send(numbers, 900, MPI_INTEGER, 1, 2, MPI_COMM_WORLD, error)
    call MPI_Buffer_detach(room, items, error)
    if (items /= 20 + MPI_BSEND_OVERHEAD) print *, 'wrong size'
  else
    call MPI_Recv(numbers, 10, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, status, error) ! the first receive
    call MPI_Get_count(status, MPI_INTEGER, items, error)
    print '(I0, 1X, I0)', items, sum(numbers)
    call MPI_Irecv(numbers, 1000, MPI_INTEGER, 0, 2, MPI_COMM_WORLD, request, error)
    call MPI_Wait(request, status, error)
    call MPI_Get_count(status, MPI_INTEGER, items, error)
    print '(I0, 1X, I0)', items, sum(numbers)
  end if
  call MPI_Finalize(error)
end program
