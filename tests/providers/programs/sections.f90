! Packs array sections, for which a binding may make datatypes of its own, and a Fortran type.
program sections
    use mpi_f08
    implicit none
    integer :: grid(6, 6), i, position
    character :: packed(400)
    type(MPI_Datatype) :: real_type, strided
    real(selected_real_kind(10)) :: reals(6)

    grid = reshape([(i, i=1, 36)], [6, 6])
    reals = [(i, i=1, 6)]
    call MPI_Init()
    do i = 2, 4
        position = 0
        call MPI_Pack(grid(1:6:i, 2:3), size(grid(1:6:i, 2:3)), MPI_INTEGER, packed, 400, position, &
                      MPI_COMM_SELF)
    end do
    call MPI_Type_create_f90_real(10, MPI_UNDEFINED, real_type)
    call MPI_Type_vector(3, 1, 2, real_type, strided)
    call MPI_Type_commit(strided)
    position = 0
    call MPI_Pack(reals, 1, strided, packed, 400, position, MPI_COMM_SELF)
    call MPI_Type_free(strided)
    call MPI_Finalize()
end program
