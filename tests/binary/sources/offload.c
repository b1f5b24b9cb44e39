// GCC keeps the code object of an OpenMP region in the program's data.
int main(void) {
  float values[1000];
#pragma omp target teams distribute parallel for map(from : values)
  for (int i = 0; i < 1000; ++i) values[i] = 2.0F * (float)i;
  return values[7] != 14.0F;
}
