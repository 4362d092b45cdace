void step(float *a, int rows)
{
    first<<<4, 256>>>(a);
    second<<<1, 2048>>>(a);
    third<<<dim3(1, rows), 32>>>(a);
    // cuwhy: ignore[grid-limit]
    fourth<<<dim3(1, 70000), 32>>>(a);
}
