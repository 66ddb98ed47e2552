! The steps init, barrier and finalize of steps.c, with the module mpi or, given -DF08, mpi_f08.
program steps
#ifdef F08
    use mpi_f08
#else
    use mpi
#endif
    implicit none
    integer :: error
    call MPI_Init(error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_Finalize(error)
end program
