# For `cpack`: one tarball, and where there is dpkg, a .deb for each program.
set(CPACK_PACKAGE_CONTACT "The kernelrace authors <kernelrace@example.invalid>"
  CACHE STRING "The maintainer of the .deb packages")
set(CPACK_PACKAGE_VENDOR "The kernelrace authors")
set(CPACK_PACKAGE_FILE_NAME kernelrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/stage.cmake)
set(CPACK_SOURCE_GENERATOR "")
# Told of make, CPack would first build everything, tests too. It never runs Ninja.
set(CPACK_CMAKE_GENERATOR Ninja)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  list(APPEND CPACK_GENERATOR DEB)
endif()

# Left to itself, CPack would not treat a lone component as one.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fair races of CUDA, OpenCL, OpenGL, Vulkan and OpenMP")

# Drivers and libraries are loaded at run time, and a lane that lacks its own is only left out.
set(CPACK_DEBIAN_KERNELRACE_PACKAGE_NAME kernelrace)
set(CPACK_DEBIAN_KERNELRACE_DESCRIPTION
"kernelrace runs the same work on each API, checks the answers, times them
fairly, and says which is faster on your hardware and how sure that is.
It races built-in algorithms, and your own CUDA or OpenCL kernels.")
string(JOIN ", " CPACK_DEBIAN_KERNELRACE_PACKAGE_RECOMMENDS
  "ocl-icd-libopencl1 | libopencl1" "pocl-opencl-icd | opencl-icd"
  libegl1 libgl1-mesa-dri libvulkan1 "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_KERNELRACE_PACKAGE_SUGGESTS
  "kernelrace-mpi, libclblast1, libopenblas0, nvidia-cuda-toolkit")

set(CPACK_DEBIAN_KERNELRACE-MPI_PACKAGE_NAME kernelrace-mpi)
set(CPACK_DEBIAN_KERNELRACE-MPI_DESCRIPTION
"Under mpirun or srun, kernelrace-mpi flags the nodes of a cluster that are
slow or wrong beside their peers, and measures strong and weak scaling.")
set(CPACK_DEBIAN_KERNELRACE-MPI_PACKAGE_DEPENDS "kernelrace (= ${PROJECT_VERSION})")
if(MPI_C_LIB_NAMES MATCHES mpich)
  string(APPEND CPACK_DEBIAN_KERNELRACE-MPI_PACKAGE_DEPENDS ", mpich")
else()
  string(APPEND CPACK_DEBIAN_KERNELRACE-MPI_PACKAGE_DEPENDS ", openmpi-bin")
endif()

include(CPack)
