use threadlens_plan::*;

#[test]
fn ids_match_the_example_in_direct3ds_documentation() {
    let launch = Launch { size: [10, 8, 3], groups: [5, 3, 2] };
    let thread = Thread { group: [2, 1, 0], local: [7, 5, 0] };
    assert_eq!((launch.global(thread), launch.local_index(thread)), ([27, 13, 0], 57));
    assert_eq!(launch.thread_at([27, 13, 0]), thread);
    assert_eq!((launch.thread_count(), launch.waves(32)), (7200, (8, 16)));
    assert!(launch.contains(thread) && !launch.contains(launch.thread_at([50, 0, 0])));
}

#[test]
fn flat_indices_run_with_x_fastest() {
    let cells = (0..2).flat_map(|z| (0..3).flat_map(move |y| (0..4).map(move |x| [x, y, z])));
    for (cell, index) in cells.zip(0..) {
        assert_eq!((flatten(cell, [4, 3, 2]), unflatten(index, [4, 3, 2])), (index, cell));
    }
}

#[test]
fn coverage_counts_spare_threads_and_cells_left_out() {
    let launch = Launch { size: [8, 8, 1], groups: [12, 8, 1] };
    assert_eq!(launch.coverage([100, 60, 1]), Coverage { spare: 96 * 4, left_out: 4 * 60 });
    assert_eq!(Launch::covering([8, 8, 1], [100, 64, 1]).groups, [13, 8, 1]);
}

#[test]
fn the_largest_launch_does_not_overflow() {
    let launch = Launch { size: [u32::MAX; 3], groups: [u32::MAX; 3] };
    assert_eq!((launch.threads(), launch.thread_count()), ([u32::MAX; 3], u128::MAX));
    assert_eq!(launch.coverage([2; 3]).left_out, 0);
}
