// Buffers in C++ objects. cases.h has the rules.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include "cases.h"

#include <array>
#include <complex>
#include <memory>
#include <new>
#include <vector>

namespace
{

struct Empty {
};

struct Base : Empty {
    Base()
    {
    }
    double weight = 0;
    int id = 0;
};

// Its first member lies in the tail padding of its base.
struct Particle : Base {
    int cell = 0;
    static int instances;
};

struct Shape {
    virtual ~Shape() = default;
    int corners[2] = {};
};

struct Solid : virtual Base {
    float size = 0;
};

enum class Colour : short {
    red
};

std::array<std::complex<float>, 4> spectrum;

NOINLINE void objects()
{
    std::array<double, 3> position{};
    Particle particle;
    Shape shape;
    Solid solid;
    Colour colour = Colour::red;
    SEND(position.data(), 3, MPI_DOUBLE);
    SEND(spectrum.data(), 8, MPI_FLOAT);
    SEND(spectrum.data(), 4, MPI_C_FLOAT_COMPLEX);
    SEND(&particle.id, 2, MPI_INT);
    SEND(shape.corners, 2, MPI_INT);
    SEND(&solid.weight, 1, MPI_DOUBLE);
    SEND(&colour, 1, MPI_SHORT);
    SEND(position.data(), 4, MPI_DOUBLE); // OVERRUN
    SEND(spectrum.data(), 4, MPI_DOUBLE); // MISMATCH
    SEND(&particle, 2, MPI_DOUBLE);       // MISMATCH
    SEND(&shape, 2, MPI_INT);             // MISMATCH

    alignas(double) unsigned char room[16];
    SEND(new (room) double[2], 2, MPI_DOUBLE);
}

template <typename T> void send(const T &value, MPI_Datatype type)
{
    SEND(&value, 1, type);
}

// The temporaries take the slots of the variables, which are not yet in use.
NOINLINE void temporaries(int number)
{
    double later[3];
    char small;
    send(number + 1, MPI_INT);
    SEND((std::array<long, 3>{number}.data()), 3, MPI_LONG);
    SEND(later, 3, MPI_DOUBLE);
    SEND(&small, 1, MPI_CHAR);
}

template <typename T> NOINLINE void send_apart(const T &value, MPI_Datatype type)
{
    SEND(&value, 1, type);
}

NOINLINE void other_branch(int number)
{
    double unused[12];
    if (number == 0) {
        SEND(unused, 12, MPI_DOUBLE);
    } else {
        send_apart(number + 1, MPI_INT);
    }
}

struct Counted {
    ~Counted()
    {
        KEEP(this);
    }
    double value;
    int pair[2];
};

class Halo
{
  public:
    explicit Halo(size_t size) : ghosts(size), owners(new int[size])
    {
    }

    NOINLINE void exchange()
    {
        SEND(ghosts.data(), 6, MPI_DOUBLE);
        SEND(owners.get(), 6, MPI_INT);
        SEND(ghosts.data(), 6, MPI_FLOAT);  // mismatch
        SEND(owners.get(), 6, MPI_FLOAT);   // mismatch?
        SEND(ghosts.data(), 7, MPI_DOUBLE); // OVERRUN
        SEND(owners.get(), 7, MPI_INT);     // OVERRUN
    }

  private:
    std::vector<double> ghosts;
    std::unique_ptr<int[]> owners;
};

NOINLINE void containers(size_t six)
{
    Halo halo(six);
    halo.exchange();
    Counted *counted = new Counted[3];
    SEND(&counted[0].value, 1, MPI_DOUBLE);
    SEND(counted[2].pair, 2, MPI_INT);
    SEND(counted[2].pair, 3, MPI_INT); // OVERRUN
    delete[] counted;
    std::vector<char> bytes(64);
    SEND(bytes.data() + 8, 7, MPI_DOUBLE);
    if (getenv("ASAN_OPTIONS") != nullptr)
        return; // a sanitizer's operator new aborts, and does not throw
    try {
        KEEP(new char[SIZE_MAX / 2 / six]);
    } catch (const std::bad_alloc &) {
        return;
    }
    abort();
}

struct Figure {
    virtual ~Figure()
    {
    }
    int corners = 0;
};

struct Polygon : Figure {
    int colour = 0; // in the padding of Figure
    double sides[3];
};

NOINLINE void through_base()
{
    Figure *figure = new Polygon;
    SEND(&static_cast<Polygon *>(figure)->colour, 1, MPI_INT);
    delete figure;
}

} // namespace

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    objects();
    temporaries(argc);
    other_branch(argc);
    containers(argc + 5);
    through_base();
    MPI_Finalize();
}
