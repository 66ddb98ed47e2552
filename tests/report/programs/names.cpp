// MPI calls from the kinds of function that C++ has.
#include <algorithm>
#include <mpi.h>
#include <vector>

namespace mesh
{
template <typename Cell> struct Grid {
    __attribute__((noinline)) int exchange(Cell cell) const
    {
        MPI_Bcast(&cell, sizeof(cell), MPI_BYTE, 0, MPI_COMM_WORLD); // a member
        return static_cast<int>(cell);
    }
};

template <typename Cell> __attribute__((noinline)) Cell total(Cell cell)
{
    MPI_Allreduce(MPI_IN_PLACE, &cell, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // a template
    return cell;
}
} // namespace mesh

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    std::vector<int> cells(2, mesh::Grid<int>().exchange(mesh::total(argc)));
    std::for_each(cells.begin(), cells.end(), [](int cell) {
        MPI_Scan(MPI_IN_PLACE, &cell, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // a lambda
    });
#ifdef WITH_BINDINGS
    MPI::Intracomm world(MPI_COMM_WORLD);
    world.MPI::Intracomm::Barrier(); // through the bindings
#endif
    MPI_Finalize();
    return 0;
}
