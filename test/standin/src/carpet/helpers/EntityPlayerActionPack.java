package carpet.helpers;

import java.util.EnumMap;
import java.util.Map;
import standin.world.BlockPos;

/** The members of Carpet's class that the in-game component uses. `FakePlayer` has the behaviour. */
public final class EntityPlayerActionPack {
  public enum ActionType { USE, ATTACK, JUMP, DROP_ITEM, DROP_STACK, SWAP_HANDS }

  public static final class Action {
    private static final int UNLIMITED = -1;

    public boolean done;
    public final int limit;
    public final int interval;
    public final int offset;
    public final boolean isContinuous;
    private int count;
    private int next;

    private Action(int limit, int interval, int offset, boolean isContinuous) {
      this.limit = limit;
      this.interval = interval;
      this.offset = offset;
      this.isContinuous = isContinuous;
      this.next = interval + offset;
    }

    public static Action once() {
      return new Action(1, 1, 0, false);
    }

    public static Action continuous() {
      return new Action(UNLIMITED, 1, 0, true);
    }

    public static Action interval(int interval) {
      return new Action(UNLIMITED, interval, 0, false);
    }

    /** Counts one tick, and returns whether the action is performed in it. */
    public boolean advanceTick() {
      if (--next > 0) return false;
      next = interval;
      done = ++count == limit;
      return true;
    }
  }

  public final Map<ActionType, Action> actions = new EnumMap<>(ActionType.class);
  public float forward;
  /** Positive to the left. */
  public float strafing;
  public boolean sneaking;
  public boolean sprinting;
  public int itemUseCooldown;
  public int blockHitDelay;
  /** The block that is being mined, and the progress. */
  public BlockPos currentBlock;
  public float curBlockDamageMP;
}
