package standin.world;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.minecraft.resources.ResourceKey;
import net.minecraft.server.level.ServerLevel;
import standin.command.Source;
import standin.common.Log;
import standin.datapack.Functions;
import standin.entity.Entities;
import standin.entity.Entity;
import standin.entity.Player;
import standin.nbt.Compound;
import standin.server.Settings;

/** The persistent state of a world. Only the overworld has content. */
public final class World extends ServerLevel {
  public static final String GAME_VERSION = "26.2";
  private static final int DATA_VERSION = 4903;
  private static final String LEVEL = "level.dat";
  private static final String GENERATOR = "data/minecraft/world_gen_settings.dat";
  private static final String CLOCKS = "data/minecraft/world_clocks.dat";
  private static final String RULES = "data/minecraft/game_rules.dat";
  private static final String SCOREBOARD = "data/minecraft/scoreboard.dat";
  private static final String SCHEDULE = "data/minecraft/scheduled_events.dat";
  private static final String STORAGE = "data/minecraft/command_storage.dat";
  private static final String TICKETS = "data/minecraft/chunk_tickets.dat";
  private static final String BLOCKS = WorldDirectory.getDimensionPath("overworld", "region/r.0.0.mca");
  private static final String ENTITIES = WorldDirectory.getDimensionPath("overworld", "entities/r.0.0.mca");

  public final WorldDirectory directory;
  public final boolean isNew;
  public final Generator generator;
  public final Blocks blocks;
  public final Switches switches;
  public final Entities entities;
  public final Chunks chunks;
  public final Scoreboard scoreboard;
  public final Schedule schedule;
  public final Compound storage;
  public final Compound rules;
  public List<String> enabledPacks;
  /** Not saved: a dedicated server takes it from its properties at every start. */
  public String difficulty;
  public long dayTime;
  private long gameTime;

  public World(WorldDirectory directory, Settings settings) throws IOException {
    Compound level = directory.read(LEVEL).compound("Data");
    this.directory = directory;
    isNew = level.isEmpty();
    if (isNew) Log.info("No existing world data, creating new world");
    generator = isNew ? Generator.createFromSettings(settings) : Generator.load(directory.read(GENERATOR));
    blocks = new Blocks(generator, directory.read(BLOCKS));
    switches = new Switches(blocks);
    entities = new Entities(directory.read(ENTITIES));
    Compound tickets = directory.read(WorldDirectory.getDimensionPath("overworld", TICKETS));
    chunks = new Chunks(tickets, entities.players(), settings.number("view-distance"));
    entityTickList = entities.createTickList(chunks);
    scoreboard = new Scoreboard(directory.read(SCOREBOARD));
    schedule = new Schedule(directory.read(SCHEDULE));
    storage = directory.read(STORAGE);
    rules = GameRules.withDefaults(directory.read(RULES));
    enabledPacks = level.compound("DataPacks").list("Enabled", String.class);
    difficulty = settings.flag("hardcore") ? "hard" : settings.text("difficulty");
    gameTime = level.number("Time").longValue();
    dayTime = directory.read(CLOCKS).number("overworld").longValue();
  }

  /** One tick of the game, in the real game's order. */
  public void tick(Functions functions, Source source) {
    functions.runTickTags(source);
    gameTime++;
    if (rules.flag("advance_time")) dayTime++;
    for (String due = schedule.takeDue(gameTime); due != null; due = schedule.takeDue(gameTime)) {
      functions.runAll(due, source);
    }
    switches.tick();
    entities.tick(this);
  }

  public void save() throws IOException {
    directory.write(GENERATOR, generator.save());
    directory.write(CLOCKS, new Compound().with("overworld", dayTime));
    directory.write(RULES, rules);
    directory.write(SCOREBOARD, scoreboard.save());
    directory.write(SCHEDULE, schedule.save());
    directory.write(STORAGE, storage);
    directory.write(BLOCKS, blocks.save());
    directory.write(ENTITIES, entities.save());
    for (Player player : entities.players()) directory.write("players/data/" + player.uuid + ".dat", player.save());
    for (String dimension : WorldDirectory.DIMENSIONS) {
      Compound tickets = dimension.equals("overworld") ? chunks.save() : new Compound();
      directory.write(WorldDirectory.getDimensionPath(dimension, TICKETS), tickets);
    }
    saveLevel();
  }

  private void saveLevel() throws IOException {
    Path file = directory.root().resolve(LEVEL);
    if (Files.exists(file)) Files.write(directory.root().resolve(LEVEL + "_old"), Files.readAllBytes(file));
    Compound level = new Compound()
        .with("DataVersion", DATA_VERSION)
        .with("Version", new Compound().with("Id", DATA_VERSION).with("Name", GAME_VERSION))
        .with("DataPacks", new Compound().with("Enabled", enabledPacks))
        .with("LevelName", directory.name())
        .with("Time", gameTime);
    directory.write(LEVEL, new Compound().with("Data", level));
  }

  @Override
  public ResourceKey dimension() {
    return new ResourceKey("minecraft:overworld");
  }

  @Override
  public List<Player> players() {
    return entities.players();
  }

  @Override
  public Iterable<Entity> getAllEntities() {
    return entities.createSelectorView();
  }

  @Override
  public long getGameTime() {
    return gameTime;
  }
}
