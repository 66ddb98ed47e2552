! The same calls through mpif.h, use mpi or use mpi_f08. Among them are those whose bindings make
! helper calls, and the constants that a translation can get wrong.
program callers
#if defined(F08)
    use mpi_f08
#elif defined(MODULE)
    use mpi
#endif
    implicit none
#if defined(F08)
    type(MPI_Request) :: request
    type(MPI_Comm) :: line
#else
#if !defined(MODULE)
    include 'mpif.h'
#endif
    integer :: request, line
#endif
    integer :: rank, ranks, error, place(1), total(1), everyone(2), counts(2), offsets(2)
    integer :: numbers(6), received(3), one(1)
    double precision :: moment

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    error = 99
    call MPI_Barrier(MPI_COMM_WORLD, error) ! BARRIER
    if (error /= MPI_SUCCESS) stop 3
    call PMPI_Barrier(MPI_COMM_WORLD, error)

    total = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    counts = 1
    offsets = [0, 1]
    one = rank
    call MPI_Gatherv(one, 1, MPI_INTEGER, everyone, counts, offsets, MPI_INTEGER, 0, &
                     MPI_COMM_WORLD, error)
    call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., line, error)
    call MPI_Cart_rank(line, [rank], place(1), error)

    numbers = [1, 2, 3, 4, 5, 6]
    call MPI_Irecv(received, 3, MPI_INTEGER, 1 - rank, 0, line, request, error)
    call MPI_Send(numbers(1:5:2), 3, MPI_INTEGER, 1 - rank, 0, line, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    call MPI_Comm_free(line, error)
    call MPI_Pcontrol(1)
    moment = MPI_Wtime()
    if (rank == 0) print '(a, 7(1x, i0))', 'result', total, everyone, place, received
    call MPI_Finalize(error)
end program
