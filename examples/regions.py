"""Regions from Python, through the nvtx package: stepwatch -- python3 regions.py"""

import nvtx


@nvtx.annotate("sieve")
def primes_below(limit: int) -> list[int]:
    is_prime = [True] * limit
    for number in range(2, int(limit**0.5) + 1):
        is_prime[number * number :: number] = [False] * len(range(number * number, limit, number))
    return [number for number in range(2, limit) if is_prime[number]]


def main() -> None:
    with nvtx.annotate("count"):
        for limit in (1_000, 10_000, 100_000):
            print(len(primes_below(limit)), "primes below", limit)


if __name__ == "__main__":
    main()
