# Configures only if CMake finds ${package} ${version}.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)
find_package(${package} ${version} REQUIRED)
