// Rank 1 throws from a lambda in an OpenMP region, while a thread of rank 0 is stuck in MPI.
#include <algorithm>
#include <mpi.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace mesh
{
template <class T> class Grid
{
    std::vector<T> cells{3, 1, 2};

  public:
    void refine()
    {
#pragma omp parallel num_threads(1)
        std::sort(cells.begin(), cells.end(), [&](T a, T b) {
            return cells.at(17) < a + b; // THROW
        });
    }
};
} // namespace mesh

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        usleep(300 * 1000);
        mesh::Grid<int>().refine();
    }
    MPI_Comm copy;
    std::thread([&] { MPI_Comm_dup(MPI_COMM_WORLD, &copy); }).join();
    MPI_Finalize();
}
