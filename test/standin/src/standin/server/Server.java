package standin.server;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerLevel;
import standin.command.Source;
import standin.common.Log;
import standin.datapack.Functions;
import standin.world.World;
import standin.world.WorldDirectory;

/** The server thread: it starts up, ticks, runs commands between ticks and shuts down. */
public class Server extends MinecraftServer implements Runnable, Executor, BooleanSupplier {
  private static final long OVERLOAD_MILLIS = 2000;
  private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);
  /** Stack size for a function that recurses up to the command limit. Unused stack costs no memory. */
  private static final long STACK_BYTES = 256 << 20;

  public final Settings settings;
  public final World world;
  public final Functions functions;
  public final TickRate tickRate = new TickRate();
  public boolean autosave = true;

  protected final Thread thread = new Thread(null, this, "Server thread", STACK_BYTES);

  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
  private final RconListener rcon = new RconListener(this);
  private volatile boolean running = true;
  private volatile long nextTickNanos;
  private long lastWarningNanos = System.nanoTime() - 2 * WARNING_INTERVAL_NANOS;
  private int tickCount;
  private int emptyTicks;

  public Server(Settings settings, World world, Functions functions) {
    this.settings = settings;
    this.world = world;
    this.functions = functions;
  }

  @Override
  public Functions getFunctions() {
    return functions;
  }

  public void start() {
    thread.start();
    Runtime.getRuntime().addShutdownHook(new Daemon("Server Shutdown Thread") {
      @Override
      void serve() throws InterruptedException {
        halt();
        thread.join();
      }
    });
  }

  public void halt() {
    running = false;
  }

  /** Queues a task to run between ticks. */
  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  /** Runs a command on the server thread, and waits for it. */
  void runCommand(String command, Source source) throws InterruptedException {
    var done = new CountDownLatch(1);
    execute(() -> {
      getCommands().performPrefixedCommand(source, command);
      done.countDown();
    });
    done.await();
  }

  @Override
  public void run() {
    try {
      startUp();
      while (running) {
        tickServer(this);
        serveUntilNextTick();
      }
    } catch (Throwable crash) {
      Log.error("Encountered an unexpected exception", crash);
      CrashReport.save("Exception in server tick loop", crash);
      handleCrash(crash);
    }
    try {
      shutDown();
    } catch (Throwable failure) {
      Log.error("Exception stopping the server", failure);
    }
  }

  /** The dedicated server does nothing here, so it saves the world and exits with code 0. */
  protected void handleCrash(Throwable crash) {}

  protected void startUp() throws IOException {
    Log.info("Starting minecraft server version " + World.GAME_VERSION);
    Log.info("Loading properties");
    Log.info("Default game type: " + settings.text("gamemode").toUpperCase(Locale.ROOT));
    Log.info("Generating keypair");
    GamePort.open(settings);
    if (!settings.flag("online-mode")) {
      Log.warn("**** SERVER IS RUNNING IN OFFLINE/INSECURE MODE!");
      Log.warn("The server will make no attempt to authenticate usernames. Beware.");
      Log.warn("To change this, set \"online-mode\" to \"true\" in the server.properties file.");
    }
    long startMillis = System.currentTimeMillis();
    Log.info("Preparing level \"" + world.directory.name() + "\"");
    if (world.isNew) Log.info("Selecting global world spawn...");
    Log.info("Loading " + world.chunks.forced().size() + " persistent chunks...");
    Log.info("Preparing spawn area: 100%");
    long elapsedMillis = System.currentTimeMillis() - startMillis;
    Log.info("Time elapsed: " + elapsedMillis + " ms");
    Log.info("Done (" + Decimals.format(elapsedMillis / 1e3, 3) + "s)! For help, type \"help\"");
    if (settings.flag("enable-rcon")) rcon.open();
    saveAndLog();
    fireStarted();
    nextTickNanos = System.nanoTime();
    new Console(this).start();
    if (settings.number("max-tick-time") > 0) new Watchdog(this, settings.number("max-tick-time")).start();
  }

  @Override
  protected void runPass() {
    long startNanos = System.nanoTime();
    world.chunks.continueLoading();
    if (pausesWhileEmpty()) return;
    tickCount++;
    tickRate.beginPass();
    fire(Hooks.TICKING);
    if (tickRate.runsNormally()) world.tick(functions, Source.console(this));
    fire(Hooks.TICKED);
    tickRate.record(tickCount, System.nanoTime() - startNanos);
  }

  private boolean pausesWhileEmpty() {
    int seconds = settings.number("pause-when-empty-seconds");
    emptyTicks = tickRate.isSprinting() || !world.entities.players().isEmpty() ? 0 : emptyTicks + 1;
    if (seconds <= 0 || emptyTicks < seconds * 20) return false;
    if (emptyTicks == seconds * 20) Log.info("Server empty for " + seconds + " seconds, pausing");
    return true;
  }

  /** The backlog is dropped only with a warning, and warnings are 100,000 ticks apart at the highest tick rate. */
  protected void serveUntilNextTick() throws InterruptedException {
    if (tickRate.isSprinting()) nextTickNanos = System.nanoTime();
    long lateMillis = getLagMillis();
    long warningIntervalNanos = WARNING_INTERVAL_NANOS + 100 * tickRate.intervalNanos();
    if (lateMillis > OVERLOAD_MILLIS && nextTickNanos - lastWarningNanos >= warningIntervalNanos) {
      Log.warn("Can't keep up! Is the server overloaded? Running " + lateMillis + "ms or "
          + (long) (lateMillis * tickRate.perSecond / 1000) + " ticks behind");
      nextTickNanos = lastWarningNanos = System.nanoTime();
    }
    nextTickNanos += tickRate.intervalNanos();
    do {
      Runnable task = tasks.poll(nextTickNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (task == null) return;
      task.run();
    } while (running && getAsBoolean());
  }

  private void shutDown() throws IOException {
    halt();
    fire(Hooks.STOPPING);
    Log.info("Stopping server");
    Log.info("Saving players");
    Log.info("Saving worlds");
    saveAndLog();
    rcon.close();
  }

  public void save() throws IOException {
    fire(Hooks.SAVING);
    world.save();
  }

  private void saveAndLog() throws IOException {
    String name = world.directory.name();
    for (String dimension : WorldDirectory.DIMENSIONS) {
      Log.info("Saving chunks for level 'ServerLevel[" + name + "]'/minecraft:" + dimension);
    }
    save();
    for (String storage : List.of(name, "DIM-1", "DIM1")) {
      Log.info("ThreadedAnvilChunkStorage (" + storage + "): All chunks are saved");
    }
    Log.info("ThreadedAnvilChunkStorage: All dimensions are saved");
  }

  protected final void fireStarted() {
    fire(Hooks.STARTED);
  }

  private void fire(List<Consumer<Server>> listeners) {
    for (Consumer<Server> listener : listeners) listener.accept(this);
  }

  boolean isRunning() {
    return running;
  }

  long getLagMillis() {
    return (System.nanoTime() - nextTickNanos) / 1_000_000;
  }

  @Override
  public int getTickCount() {
    return tickCount;
  }

  /** Whether there is time left before the next pass. */
  @Override
  public boolean getAsBoolean() {
    return System.nanoTime() < nextTickNanos;
  }

  @Override
  public Source createCommandSourceStack() {
    return Source.console(this);
  }

  @Override
  public TickRate tickRateManager() {
    return tickRate;
  }

  @Override
  public ServerLevel overworld() {
    return world;
  }
}
