cmake_minimum_required(VERSION 3.21)
project(emulator LANGUAGES CXX)

find_package(Vulkan 1.3 REQUIRED)
find_package(wavelift 0.1 REQUIRED)

add_executable(emulator emulator.cpp)
target_compile_features(emulator PRIVATE cxx_std_20)
target_link_libraries(emulator PRIVATE wavelift::static Vulkan::Vulkan)
