// The contest, on made-up timings whose best is known.
#include <boost/test/unit_test.hpp>
#include <hipgauge/tuning/detail/contest.hpp>

#include "model/dice.hpp"

namespace hg = hipgauge;
using hg::detail::Contest;

namespace {

/// The winner among entrants with these true times, where `noise` scales each sample.
std::size_t winnerOf(const std::vector<double>& truth,
                     const std::function<double(std::size_t)>& noise,
                     std::vector<int>* samplesTaken = nullptr) {
  Contest contest(
      [&](std::size_t entrant, int samples, int /*launches*/) {
        std::vector<double> times(static_cast<std::size_t>(samples));
        for (double& time : times) time = truth[entrant] * noise(entrant);
        if (samplesTaken != nullptr) samplesTaken->at(entrant) += samples;
        return times;
      },
      5, true);
  for (std::size_t i = 0; i < truth.size(); ++i) contest.enter();
  return contest.decide();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tuning_logic)

BOOST_AUTO_TEST_CASE(spikes_and_jitter_do_not_pick_the_winner) {
  hg::test::Dice dice(7);
  const auto noise = [&](std::size_t) {
    return dice.oneIn(20) ? 3 : 1 + dice.between(0, 40) / 1e3;
  };
  int right = 0;
  for (int round = 0; round < 200; ++round) {
    right += winnerOf({110, 105, 104, 300, 100, 104, 120, 106}, noise) == 4 ? 1 : 0;
  }
  BOOST_TEST(right >= 196);
}

BOOST_AUTO_TEST_CASE(a_lucky_spell_is_found_out) {
  int samples = 0;
  const auto noise = [&](std::size_t entrant) {
    return entrant == 1 && ++samples <= 7 ? 0.8 : 1.0;
  };
  BOOST_TEST(winnerOf({110, 108, 100}, noise) == 2U);
}

BOOST_AUTO_TEST_CASE(the_models_choice_wins_a_near_tie_and_the_hopeless_get_few_runs) {
  std::vector<int> samples(7);
  const auto none = [](std::size_t) { return 1.0; };
  BOOST_TEST(winnerOf({100, 99.8, 101, 102, 103, 104, 900}, none, &samples) == 0U);
  BOOST_TEST(samples.back() == 2);
  BOOST_TEST(winnerOf({100}, none) == 0U);
  BOOST_TEST(winnerOf({0, 0, 0}, none) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
