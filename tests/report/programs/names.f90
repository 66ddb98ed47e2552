! MPI calls from the kinds of procedure that Fortran has.
module halo
    use mpi
    implicit none
contains
    subroutine exchange(value)
        integer :: value, error
        call MPI_Bcast(value, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error) ! in a module
    end subroutine
end module

program ocean
    use halo
    implicit none
    integer :: value, total, error

    value = 1
    call MPI_Init(error)
    call exchange(value)
    call settle()
    call MPI_Allreduce(value, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error) ! in the program
    call MPI_Finalize(error)
contains
    subroutine settle()
        call MPI_Barrier(MPI_COMM_WORLD, error) ! contained
    end subroutine
end program
