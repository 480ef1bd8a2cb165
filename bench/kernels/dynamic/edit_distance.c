// The full table of Levenshtein distances between prefixes of two strings.
// Workload: edit_distance
static int min(int a, int b) { return a < b ? a : b; }

void kernel(int m, int n, const char *s, const char *t, int d[m + 1][n + 1]) {
  for (int i = 0; i <= m; i++)
    d[i][0] = i;
  for (int j = 0; j <= n; j++)
    d[0][j] = j;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      d[i][j] = min(min(d[i - 1][j], d[i][j - 1]) + 1,
                    d[i - 1][j - 1] + (s[i - 1] != t[j - 1]));
}
