// Runs one workload on the kernel that this program was linked with.
#include "Bench.h"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

static std::map<std::string_view, Workload> &getWorkloads() {
  static std::map<std::string_view, Workload> workloads;
  return workloads;
}

bool registerWorkload(const char *name, Workload workload) {
  return getWorkloads().emplace(name, workload).second;
}

int main(int argc, char **argv) {
  const std::map<std::string_view, Size> sizes = {{"tiny", Size::Tiny},
                                                  {"small", Size::Small},
                                                  {"default", Size::Default},
                                                  {"large", Size::Large},
                                                  {"pow2", Size::PowerOfTwo}};
  if (argc != 5 || !sizes.contains(argv[2])) {
    std::fprintf(stderr,
                 "usage: %s WORKLOAD tiny|small|default|large|pow2 "
                 "REPETITIONS cpu|wall|roofline\n",
                 argv[0]);
    return EXIT_FAILURE;
  }
  if (!getWorkloads().contains(argv[1])) {
    std::fprintf(stderr, "no workload is named '%s'\n", argv[1]);
    return EXIT_FAILURE;
  }
  Bench bench({sizes.at(argv[2]),
               static_cast<int>(std::strtol(argv[3], nullptr, 10)),
               std::string_view(argv[4]) == "wall",
               std::string_view(argv[4]) == "roofline"});
  getWorkloads().at(argv[1])(bench);
  return EXIT_SUCCESS;
}
