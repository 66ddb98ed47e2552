! An extension for opener.c that brings the Fortran bindings in after MPI_Init.
function entry() bind(c)
    use iso_c_binding
    use mpi
    implicit none
    integer(c_int) :: entry
    call MPI_Barrier(MPI_COMM_WORLD, entry)
    call MPI_Finalize(entry)
end function
