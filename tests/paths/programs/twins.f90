! Reaches two MPI calls from two lines each.
program twins
    use mpi
    implicit none
    integer :: i, error
    call MPI_Init(error)
    do i = 1, 5
        call talk(i)
        call talk(100 * i)
    end do
    call MPI_Finalize(error)
contains
    subroutine talk(n)
        integer, intent(in) :: n
        integer :: words(n), error
        words = 0
        call MPI_Send(words, n, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, error)
        call MPI_Barrier(MPI_COMM_WORLD, error)
    end subroutine
end program
