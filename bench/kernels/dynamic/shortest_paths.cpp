// Floyd and Warshall's algorithm, relaxing only where a path is shorter.
// Workload: shortest_paths
#include <vector>

extern "C" void kernel(int n, std::vector<int> &dist) {
  for (int via = 0; via < n; ++via)
    for (int from = 0; from < n; ++from)
      for (int to = 0; to < n; ++to) {
        int length = dist[from * n + via] + dist[via * n + to];
        if (length < dist[from * n + to])
          dist[from * n + to] = length;
      }
}
