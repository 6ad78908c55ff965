#include "core/handle_map.h"
#include "tests/unit/support.h"

#define KEYS 500
#define STABLE_KEYS 12
#define THREADS 4

/* Aligned, as handles are. */
static uint64_t key_of(uint64_t index)
{
    return (index + 1) * 4096;
}

static void count_release(void *counter)
{
    ++*(size_t *)counter;
}

TEST(the_map_matches_an_array)
{
    struct gs_handle_map map = GS_HANDLE_MAP_INIT;
    size_t released[2] = {0}, present = 0;
    void *model[KEYS] = {0};
    assert_null(gs_handle_map_get(&map, key_of(0)));
    for (int step = 0; step < 100000; step++) {
        uint64_t index = random_below(KEYS), other = random_below(KEYS);
        present -= model[index] != NULL;
        if (random_below(2)) {
            model[index] = &released[random_below(2)];
            assert_true(gs_handle_map_put(&map, key_of(index), model[index]));
            present++;
        } else {
            assert_ptr_equal(gs_handle_map_remove(&map, key_of(index)), model[index]);
            model[index] = NULL;
        }
        assert_ptr_equal(gs_handle_map_get(&map, key_of(other)), model[other]);
    }
    assert_null(gs_handle_map_get(&map, 0));
    assert_true(map.table->capacity <= (size_t)4 * KEYS);
    gs_handle_map_free(&map, count_release);
    assert_int_equal(released[0] + released[1], present);
}

static struct gs_handle_map shared = GS_HANDLE_MAP_INIT;
static atomic_uint wrong_answers;

static void look_up(uint64_t index, bool present)
{
    if (gs_handle_map_get(&shared, key_of(index)) != (present ? (void *)(uintptr_t)key_of(index) : NULL))
        wrong_answers++;
}

static void put(uint64_t index)
{
    gs_handle_map_put(&shared, key_of(index), (void *)(uintptr_t)key_of(index));
}

/* Each thread keeps a growing window of its own keys in the map, so entries move and the table grows. */
static void *churn(void *number)
{
    uint64_t oldest = ((uintptr_t)number + 1) << 24, first = oldest;
    for (uint64_t step = 0; step < 100000; step++) {
        put(first + step);
        look_up(oldest, true);
        look_up(step % STABLE_KEYS, true);
        if (step % 512) {
            gs_handle_map_remove(&shared, key_of(oldest));
            look_up(oldest++, false);
        }
    }
    return NULL;
}

TEST(lookups_stay_right_while_other_threads_change_the_map)
{
    pthread_t threads[THREADS];
    for (uint64_t index = 0; index < STABLE_KEYS; index++)
        put(index);
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)i), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(wrong_answers, 0);
    gs_handle_map_free(&shared, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_matches_an_array),
        cmocka_unit_test(lookups_stay_right_while_other_threads_change_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
