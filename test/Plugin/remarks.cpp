// RUN: clang++-22 %scop_flags -c %s -o %t.o -Rpass=scop -Rpass-missed=scop \
// RUN:   -fno-caret-diagnostics 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: clang++-22 %scop_flags -c %s -o %t.o -fsave-optimization-record \
// RUN:   -foptimization-record-passes=scop -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefix=YAML < %t.yaml

// YAML:      --- !Passed
// YAML-NEXT: Pass: scop
// YAML:      --- !Missed
// YAML:      - Reason:

#include <vector>

void product(int n, const std::vector<double> &a, std::vector<double> &c) {
  // CHECK: remarks.cpp:[[@LINE+1]]:3: remark: {{.*}}vectorized{{.*}} [-Rpass=scop]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}

void grow(int n, std::vector<int> &values) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}: remark: {{.*}} [-Rpass-missed=scop]
      values.push_back(i * j);
}
