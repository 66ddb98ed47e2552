# A project as PnMPI's users write them.
cmake_minimum_required(VERSION 3.10)
project(tools C)
find_package(PnMPI 1.7 REQUIRED)

pnmpi_add_xmpi_module(new ../modules/witness.c)
add_pnmpi_module(old ../modules/plain.c)
target_compile_definitions(old PRIVATE _GNU_SOURCE)
install(TARGETS new old DESTINATION "${PnMPI_MODULES_DIR}")

include_directories(${MPI_C_INCLUDE_PATH})
add_executable(shared ../programs/steps.c)
target_link_libraries(shared ${PnMPI_C_LIBRARIES})
add_executable(static ../programs/steps.c)
target_link_libraries(static ${PnMPI_C_STATIC_LIBRARIES})
