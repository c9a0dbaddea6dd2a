import { Runner as RealRunner } from '../../../worker/index.ts';
import { workerEnv } from './bindings.ts';
import { realNow } from './clock.ts';
import { invoke } from './invocation.ts';
import { outstanding } from './work.ts';

export class Runner extends RealRunner {
  #alarmsSet = 0;

  constructor(context: DurableObjectState) {
    super(context, workerEnv);
    const setAlarm = context.storage.setAlarm.bind(context.storage);
    // A runner's alarm is always for now, whatever the moved clock says.
    context.storage.setAlarm = () => {
      this.#alarmsSet++;
      outstanding.runners++;
      return setAlarm(realNow());
    };
  }

  override async alarm() {
    const rung = this.#alarmsSet;
    this.#alarmsSet = 0;
    try {
      await invoke('alarm', () => super.alarm());
    } finally {
      outstanding.runners -= rung;
    }
  }
}
