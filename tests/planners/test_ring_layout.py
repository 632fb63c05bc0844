from command import shmemtest


def test_the_table_shows_the_scales_once_and_each_lap_of_the_ring():
    run = shmemtest(
        *("plan", "layout", "--op", "all_to_all_matmul", "--ranks", 2, "--dtype", "mxfp8"),
        *("--shape", "40x8x512", "--tile", 16, "--ring", 2),
    )
    assert run.code == 0, run.text
    puts = [line.split() for line in run.text.splitlines() if "input+" in line]
    assert [(int(words[0], 16), int(words[1]), " ".join(words[4:])) for words in puts] == [
        (1024, 640, "input+0xa000 (scales)"),
        (2048 + 8192, 8192, "input+0x0000 (tile 0)"),
        (2048 + 3 * 8192, 8192, "input+0x2000 (tile 1)"),
        (2048 + 8192, 4096, "input+0x4000 (tile 2)"),
    ]
