/* A host of plug-ins loads the library, works on its threads, and unloads it, again and again. */
#include <dlfcn.h>
#include <riemopt.h>
#include <stdio.h>
#include <time.h>

int main(void)
{
    enum { COUNT = 2000, N = 100, P = 5 };
    static double samples[COUNT * N], basis[N * P];
    for (unsigned i = 0; i < COUNT * N; i++)
        samples[i] = (double)((i * 2654435761U) >> 20) / (1 + i % N);
    for (int turn = 0; turn < 5; turn++) {
        void *library = dlopen("libriemopt.so.0", RTLD_NOW);
        __typeof__(ro_pca) *pca = library ? dlsym(library, "ro_pca") : NULL;
        if (!pca) {
            puts(dlerror());
            return 1;
        }
        if (pca(COUNT, N, samples, P, "threads=2", basis, NULL, NULL, NULL) != RO_OK)
            return 1;
        dlclose(library);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    return 0;
}
