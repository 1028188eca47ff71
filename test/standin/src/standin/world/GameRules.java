package standin.world;

import standin.nbt.Compound;

/** The game's rules with their defaults. Most are kept and reported, and have no effect. */
public final class GameRules {
  private static final String ON = """
      advance_time advance_weather allow_entering_nether_using_portals block_drops block_explosion_drop_decay \
      command_blocks_work command_block_output drowning_damage elytra_movement_check ender_pearls_vanish_on_death \
      entity_drops fall_damage fire_damage forgive_dead_players freeze_damage global_sound_events locator_bar \
      log_admin_commands mob_drops mob_explosion_drop_decay mob_griefing natural_health_regeneration \
      player_movement_check projectiles_can_break_blocks pvp raids send_command_feedback show_advancement_messages \
      show_death_messages spawner_blocks_work spawn_mobs spawn_monsters spawn_patrols spawn_phantoms \
      spawn_wandering_traders spawn_wardens spectators_generate_chunks spread_vines tnt_explodes \
      water_source_conversion""";
  private static final String OFF = """
      immediate_respawn keep_inventory lava_source_conversion limited_crafting reduced_debug_info \
      tnt_explosion_drop_decay universal_anger""";
  private static final String NUMBERS = """
      random_tick_speed=3 fire_spread_radius_around_player=128 max_block_modifications=32768 max_command_forks=65536 \
      max_command_sequence_length=65536 max_entity_cramming=24 max_snow_accumulation_height=1 \
      players_sleeping_percentage=100 players_nether_portal_default_delay=80 players_nether_portal_creative_delay=0 \
      respawn_radius=10""";

  private GameRules() {}

  /** All rules by name, with booleans stored as bytes and numbers as ints. */
  static Compound withDefaults(Compound saved) {
    var rules = new Compound();
    for (String name : ON.split(" ")) rules.with(name, true);
    for (String name : OFF.split(" ")) rules.with(name, false);
    for (String rule : NUMBERS.split(" ")) rules.with(rule.split("=")[0], Integer.valueOf(rule.split("=")[1]));
    rules.putAll(saved);
    return rules;
  }

  /** Null if there is no such rule. */
  public static Object getDefaultValue(String name) {
    return withDefaults(new Compound()).get(name);
  }
}
